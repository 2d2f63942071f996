// Simulates a token in FIPS mode: NSS, except that every shared secret is marked sensitive.

#include <dlfcn.h>
#include <pkcs11.h>
#include <stdlib.h>

static CK_INTERFACE interface;
static CK_FUNCTION_LIST_3_2 functions;
static CK_C_DecapsulateKey real_decapsulate;

static CK_RV decapsulate(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key,
                         CK_ATTRIBUTE *template, CK_ULONG count, CK_BYTE *ciphertext,
                         CK_ULONG ciphertext_len, CK_OBJECT_HANDLE *secret) {
  static CK_BBOOL yes = CK_TRUE;
  CK_ATTRIBUTE strict[count];
  for (CK_ULONG i = 0; i < count; i++) {
    strict[i] = template[i];
    if (strict[i].type == CKA_SENSITIVE) strict[i].pValue = &yes;
  }
  return real_decapsulate(session, mechanism, key, strict, count, ciphertext, ciphertext_len, secret);
}

CK_RV C_GetInterface(CK_UTF8CHAR *name, CK_VERSION *version, CK_INTERFACE **out, CK_FLAGS flags) {
  void *nss = dlopen(getenv("KEM_NSS_MODULE"), RTLD_NOW);
  if (!nss) return CKR_GENERAL_ERROR;
  CK_RV result = ((CK_C_GetInterface)dlsym(nss, "C_GetInterface"))(name, version, out, flags);
  if (result != CKR_OK) return result;

  interface = **out;
  functions = *(CK_FUNCTION_LIST_3_2 *)interface.pFunctionList;
  real_decapsulate = functions.C_DecapsulateKey;
  functions.C_DecapsulateKey = decapsulate;
  interface.pFunctionList = &functions;
  *out = &interface;
  return CKR_OK;
}
