# What `tests/run report` plays a game with.
resmgr_program(report_record record.c)
