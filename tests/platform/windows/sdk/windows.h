/* Adds what Microsoft's <windows.h> declares and Wine 8's doesn't. */
#pragma once
#include_next <windows.h>

#define vsnprintf_s _vsnprintf_s /* for libFLAC, which includes this too */
#define BCRYPT_SUCCESS(status) ((status) >= 0)
#define IsReparseTagNameSurrogate(tag) (((tag) >> 29) & 1)

typedef struct {
    ULONG NextEntryOffset, FileIndex;
    LARGE_INTEGER CreationTime, LastAccessTime, LastWriteTime, ChangeTime, EndOfFile, AllocationSize;
    ULONG FileAttributes, FileNameLength, EaSize;
    WCHAR FileName[1];
} FILE_FULL_DIR_INFO;

BOOL WINAPI PrefetchVirtualMemory(HANDLE process, ULONG_PTR count, WIN32_MEMORY_RANGE_ENTRY *ranges, ULONG flags);
