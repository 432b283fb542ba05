/* The program's folder and the user's on Windows. */
#include "base/os/win32/win32.h"

#include "base/os/known_folders.h"

rm_result rmi_program_path(char out[RMI_PATH_SIZE])
{
    wchar_t wide[RMI_PATH_SIZE];
    char path[RMI_PATH_SIZE];
    DWORD length = GetModuleFileNameW(NULL, wide, RMI_PATH_SIZE);
    if (length == 0 || length >= RMI_PATH_SIZE || !rmi_narrow_path(wide, (int)length, path, sizeof path))
        return rmi_fail_to("find the program's folder", NULL);
    return rmi_real_path(path, out);
}

/* From the environment, since SHGetKnownFolderPath would have every program link two more libraries. */
rm_result rmi_user_data_folder(char out[RMI_PATH_SIZE])
{
    wchar_t wide[RMI_PATH_SIZE];
    DWORD length = GetEnvironmentVariableW(L"APPDATA", wide, RMI_PATH_SIZE);
    if (length == 0 || length >= RMI_PATH_SIZE || !rmi_narrow_path(wide, (int)length, out, RMI_PATH_SIZE))
        return rm_fail(RM_ERR_NOT_FOUND, "cannot find the user's folder: APPDATA is not set");
    return RM_OK;
}
