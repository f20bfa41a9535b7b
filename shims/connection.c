#include "shims/connection.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

AnyFunction next_function(const char *name) {
    static void *_Atomic driver;
    if (!driver)
        driver = dlopen(TV_NEXT_DRIVER, RTLD_NOW);
    void *symbol = driver ? dlsym(driver, name) : NULL;
    AnyFunction function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

/* The program may change its environment. */
static char folder[PATH_MAX];
static bool poses;

__attribute__((constructor)) static void read_environment(void) {
    const char *path = getenv(TV_CAPTURE_FOLDER), *pose = getenv(TV_CAPTURE_NO_GPU);
    (void)snprintf(folder, sizeof folder, "%s", path ? path : "");
    poses = pose && *pose;
}

bool is_posing(void) {
    return poses;
}

void *extend(Bytes *bytes, size_t more) {
    bytes->bytes = realloc(bytes->bytes, bytes->length + more + 1);
    if (!bytes->bytes)
        abort();
    bytes->length += more;
    return memset(bytes->bytes + bytes->length - more, 0, more + 1);
}

/* A link's text is the message, so that this works with no descriptor left and on a full disk. A program that
 * outlives the capture finds no folder. */
void report_fault(const char *format, ...) {
    char text[512], path[sizeof folder + 64];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)snprintf(path, sizeof path, "%s/" TV_CAPTURE_FAULTS "/recorder-%d", folder, (int)getpid());
    if (*folder && symlink(text, path) != 0)
        return; /* this process has one already */
}

static bool send_all(int connection, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = send(connection, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool receive_all(int connection, void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = recv(connection, (char *)bytes + done, length - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool connect_to_capture(int connection) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%.99s/%s", folder, TV_CAPTURE_SOCKET);
    int status;
    while ((status = connect(connection, (const struct sockaddr *)&address, sizeof address)) < 0 &&
           errno == EINTR)
        continue;
    return status == 0;
}

/* Each message starts with its length, so that one that is cut off shows. */
Bytes request(TvMessageHeader header, const void *body, size_t length) {
    Bytes answer = {0};
    uint64_t sent = length, received = 0;
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0 || !connect_to_capture(connection) || !send_all(connection, &header, sizeof header) ||
        !send_all(connection, &sent, sizeof sent) || !send_all(connection, body, length) ||
        !receive_all(connection, &received, sizeof received) ||
        (received > 0 && !receive_all(connection, extend(&answer, received), received))) {
        report_fault("a process of the command could not tell capture what it launched: %s", strerror(errno));
        free(answer.bytes);
        answer = (Bytes){0};
    }
    if (connection >= 0)
        close(connection);
    return answer;
}
