/* The system's root certificates under Wine, whose Schannel accepts any certificate. */
#include "base/os/win32/win32.h"

#include "base/os/network.h"

#include <wincrypt.h>

#define LONGEST_PEM 16384 /* a root certificate takes about 2 KB */

bool rmi_roots_for_unchecked_tls(rmi_text *pem)
{
    if (!GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version"))
        return false;
    HCERTSTORE store = CertOpenSystemStoreW(0, L"ROOT");
    if (!store)
        return true;
    for (PCCERT_CONTEXT root = NULL; (root = CertEnumCertificatesInStore(store, root)) != NULL;) {
        char text[LONGEST_PEM];
        DWORD length = sizeof text;
        if (CryptBinaryToStringA(root->pbCertEncoded, root->cbCertEncoded,
                                 CRYPT_STRING_BASE64HEADER | CRYPT_STRING_NOCR, text, &length))
            rmi_text_append(pem, text, length);
    }
    CertCloseStore(store, 0);
    return true;
}
