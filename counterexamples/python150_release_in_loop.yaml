kernel: python150_release_in_loop
params: [mail, flags, out]
grid: [2]
requires:
  - mail.shape[0] == flags.shape[0] == out.shape[0]
  - zeroed(flags)
launches:
  - grid: [2]
    args: {mail: {shape: [3]}, flags: {shape: [3]}, out: {shape: [3]}}
