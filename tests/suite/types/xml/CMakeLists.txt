resmgr_test(test_xml.c NEEDS XML)
if(NOT RESMGR_XML)
    resmgr_test(test_xml_off.c)
endif()
