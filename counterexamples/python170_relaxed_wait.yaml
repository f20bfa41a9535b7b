kernel: python170_relaxed_wait
params: [mail, flag, out]
grid: [2]
requires:
  - mail.shape[0] == flag.shape[0] == out.shape[0] == 1
  - zeroed(flag)
launches:
  - grid: [2]
    args: {mail: {shape: [1]}, flag: {shape: [1]}, out: {shape: [1]}}
