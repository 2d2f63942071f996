// NSS, with the faults and habits of other tokens. A test copies this module, and turns a quirk on
// by making a file named after the copy, such as module.so.hangs.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pkcs11.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static CK_INTERFACE interface;
static CK_FUNCTION_LIST_3_2 nss, functions;

static const char *file_for(const char *word) {
  static _Thread_local char path[4096];
  Dl_info module;
  dladdr(&interface, &module);
  snprintf(path, sizeof path, "%s.%s", module.dli_fname, word);
  return path;
}

static int has(const char *quirk) { return access(file_for(quirk), F_OK) == 0; }

// Tells the test of an event, by adding a byte to its file.
static void report(const char *events) {
  FILE *file = fopen(file_for(events), "a");
  if (!file || fputc('.', file) == EOF || fclose(file)) abort();
}

// A call that has hung never returns, even if the quirk is turned off.
static void enter(void) {
  if (!has("hangs")) return;
  report("hung");
  for (;;) pause();
}

static CK_RV login(CK_SESSION_HANDLE session, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG len) {
  report("logins");
  return nss.C_Login(session, user, pin, len);
}

static CK_RV initialize(void *arguments) {
  enter();
  return nss.C_Initialize(arguments);
}

static CK_RV token_info(CK_SLOT_ID slot, CK_TOKEN_INFO *info) {
  CK_RV result = nss.C_GetTokenInfo(slot, info);
  if (has("final-try")) info->flags |= CKF_USER_PIN_FINAL_TRY;
  return result;
}

static CK_RV generate(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_ATTRIBUTE *public,
                      CK_ULONG public_count, CK_ATTRIBUTE *private, CK_ULONG private_count,
                      CK_OBJECT_HANDLE *public_key, CK_OBJECT_HANDLE *private_key) {
  enter();
  if (has("forbids")) return CKR_TEMPLATE_INCONSISTENT;
  if (has("fails")) return CKR_FUNCTION_FAILED;
  return nss.C_GenerateKeyPair(session, mechanism, public, public_count, private, private_count,
                               public_key, private_key);
}

static CK_RV create(CK_SESSION_HANDLE session, CK_ATTRIBUTE *template, CK_ULONG count,
                    CK_OBJECT_HANDLE *object) {
  if (has("forbids")) return CKR_ACTION_PROHIBITED;
  if (has("fails")) return CKR_FUNCTION_FAILED;
  return nss.C_CreateObject(session, template, count, object);
}

static CK_RV decapsulate(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key,
                         CK_ATTRIBUTE *template, CK_ULONG count, CK_BYTE *ciphertext,
                         CK_ULONG ciphertext_len, CK_OBJECT_HANDLE *secret) {
  enter();
  if (has("crashes")) abort();
  // In FIPS mode, a token marks every shared secret sensitive.
  static CK_BBOOL yes = CK_TRUE;
  CK_ATTRIBUTE changed[count];
  for (CK_ULONG i = 0; i < count; i++) {
    changed[i] = template[i];
    if (changed[i].type == CKA_SENSITIVE && has("strict")) changed[i].pValue = &yes;
  }
  return nss.C_DecapsulateKey(session, mechanism, key, changed, count, ciphertext, ciphertext_len,
                              secret);
}

static _Thread_local CK_BYTE own_nonce[16];

// "fills-nonce" follows AWS CloudHSM's manual, and "appends-nonce" Luna's. "keeps-zeros" takes
// only a nonce of zeros, as the first does, but then uses it.
static CK_RV encrypt_init(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) {
  int wants_zeros = has("fills-nonce") || has("keeps-zeros");
  if (!wants_zeros && !has("appends-nonce")) return nss.C_EncryptInit(session, mechanism, key);
  if (mechanism->mechanism != CKM_AES_GCM) return CKR_MECHANISM_INVALID;

  static const CK_BYTE zeros[12];
  CK_GCM_PARAMS gcm = *(CK_GCM_PARAMS *)mechanism->pParameter;
  if (gcm.ulIvLen != (wants_zeros ? sizeof zeros : 0) || memcmp(gcm.pIv, zeros, gcm.ulIvLen))
    return CKR_MECHANISM_PARAM_INVALID;
  if (!wants_zeros) {
    gcm.pIv = own_nonce;
    gcm.ulIvLen = sizeof own_nonce;
    gcm.ulIvBits = 8 * sizeof own_nonce;
  }
  if (!has("keeps-zeros") && getentropy(gcm.pIv, gcm.ulIvLen)) return CKR_GENERAL_ERROR;
  return nss.C_EncryptInit(session, &(CK_MECHANISM){CKM_AES_GCM, &gcm, sizeof gcm}, key);
}

static CK_RV encrypt(CK_SESSION_HANDLE session, CK_BYTE *plain, CK_ULONG plain_len, CK_BYTE *sealed,
                     CK_ULONG *sealed_len) {
  CK_RV result = nss.C_Encrypt(session, plain, plain_len, sealed, sealed_len);
  if (result == CKR_OK && !sealed) {
    // NSS leaves GCM's tag out of the size that it asks for.
    *sealed_len += 16 + sizeof own_nonce;
  } else if (result == CKR_OK && has("appends-nonce")) {
    memcpy(sealed + *sealed_len, own_nonce, sizeof own_nonce);
    *sealed_len += sizeof own_nonce;
  }
  return result;
}

CK_RV C_GetInterface(CK_UTF8CHAR *name, CK_VERSION *version, CK_INTERFACE **out, CK_FLAGS flags) {
  void *library = dlopen(getenv("KEM_NSS_MODULE"), RTLD_NOW);
  if (!library) return CKR_GENERAL_ERROR;
  CK_RV result = ((CK_C_GetInterface)dlsym(library, "C_GetInterface"))(name, version, out, flags);
  if (result != CKR_OK) return result;

  interface = **out;
  functions = nss = *(CK_FUNCTION_LIST_3_2 *)interface.pFunctionList;
  functions.C_Initialize = initialize;
  functions.C_Login = login;
  functions.C_GetTokenInfo = token_info;
  functions.C_GenerateKeyPair = generate;
  functions.C_CreateObject = create;
  functions.C_DecapsulateKey = decapsulate;
  functions.C_EncryptInit = encrypt_init;
  functions.C_Encrypt = encrypt;
  interface.pFunctionList = &functions;
  *out = &interface;
  return CKR_OK;
}
