/* BSD sockets, which Winsock spells a little differently. Include it before any other header. */
#ifndef TESTS_SUPPORT_SOCKETS_H
#define TESTS_SUPPORT_SOCKETS_H

#if defined(_WIN32)

#include <winsock2.h>
#include <ws2tcpip.h>

#define SHUT_RDWR SD_BOTH
#define poll WSAPoll
#define close_socket closesocket

/* A TCP socket that no child inherits, or -1. A socket's handle fits in an int. */
static inline int open_socket(void)
{
    WSADATA ignored;
    if (WSAStartup(MAKEWORD(2, 2), &ignored) != 0)
        return -1;
    return (int)WSASocketW(AF_INET, SOCK_STREAM, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

static inline void block_sigpipe(void)
{
}

#else

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define close_socket close

static inline int open_socket(void)
{
    int opened = socket(AF_INET, SOCK_STREAM, 0);
    return opened >= 0 && fcntl(opened, F_SETFD, FD_CLOEXEC) == 0 ? opened : -1;
}

/* For this thread, and those that it starts. */
static inline void block_sigpipe(void)
{
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
}

#endif
#endif
