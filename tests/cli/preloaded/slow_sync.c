// Preloaded, it adds two seconds to every sync while there is a file called `slow`.
#include <sys/syscall.h>
#include <unistd.h>

static int sync_slowly(long call, int descriptor) {
  if (access("slow", F_OK) == 0) sleep(2);
  return (int)syscall(call, descriptor);
}

int fsync(int fd) { return sync_slowly(SYS_fsync, fd); }
int fdatasync(int fildes) { return sync_slowly(SYS_fdatasync, fildes); }
