#!/usr/bin/env python3
"""Launches that run at once: what a dump alone assumes of the previous kernel."""

import re

from harness import CommandTest, main

LOAD = "%v{0}, %l{0} = load_ptr_tko weak %p token=%{1} : tile<ptr<i32>> -> tile<i32>, token"
WAITS = f"""entry @waits(%p: tile<ptr<i32>>, %n: tile<i32>, %c: tile<i1>) {{
  %none = make_token : token
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  {LOAD.format(1, "none")}  // early
  %wait = gdc_wait_tko -> token
  {LOAD.format(2, "none")}  // early
  %join = join_tokens %none, %wait : token
  {LOAD.format(3, "join")}
  {LOAD.format(4, "l3")}
  %some, %all = if %c -> (token, token) {{
    yield %wait, %wait : token, token
  }} else {{
    yield %none, %l4 : token, token
  }}
  {LOAD.format(5, "some")}  // early
  {LOAD.format(6, "all")}
  %kept, %lost, %late = for %i in (%zero to %n, step %one) : tile<i32>
      iter_values(%a = %wait, %b = %wait, %d = %none) -> (token, token, token) {{
    {LOAD.format(7, "a")}
    {LOAD.format(8, "b")}  // early
    continue %l7, %none, %wait : token, token, token
  }}
  {LOAD.format(9, "kept")}
  {LOAD.format(10, "lost")}  // early
  {LOAD.format(11, "late")}  // early
  return
}}
"""
WAIT = (
    'tt.elementwise_inline_asm "griddepcontrol.wait; // dummy $0" '
    '{constraints = "=r", packed_element = 1 : i32, pure = false} -> i32'
)
TRITON_WAITS = f"""module {{
  tt.func public @waits(%p: !tt.ptr<i32>, %c: i1) {{
    %a = tt.load %p : !tt.ptr<i32>  // early
    scf.if %c {{
      %maybe = {WAIT}
      %b = tt.load %p : !tt.ptr<i32>
    }}
    %d = tt.load %p : !tt.ptr<i32>  // early
    %signal = {WAIT.replace("wait", "launch_dependents")}
    %e = tt.load %p : !tt.ptr<i32>  // early
    %wait = {WAIT}
    %f = tt.load %p : !tt.ptr<i32>
    tt.return
  }}
}}
"""


class DumpAlone(CommandTest):
    def test_each_access_that_may_precede_the_wait_is_listed(self):
        for name, text in (("k.tir", WAITS), ("k.ttir", TRITON_WAITS)):
            [record] = self.records(0, self.write(name, text))
            listed = re.findall(r":(\d+), which is not after gdc_wait", str(record["assumptions"]))
            marked = [str(at) for at, line in enumerate(text.splitlines(), 1) if line.endswith("// early")]
            self.assertEqual(listed, marked)

    def test_other_assembly_beside_the_wait_is_not_passed_over(self):
        self.write("k.ttir", TRITON_WAITS.replace("wait; //", "wait; trap; //"))
        self.assertEqual(self.verdicts(3, "k.ttir"), [("k.ttir", "unknown")])


main()
