params: [out: pointer]
requires:
  - zeroed(globals.count)
