<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tileverify" tests="3" failures="0" errors="0" time="0.333">
  <testsuite name="tileverify" tests="3" failures="0" errors="0" time="0.333">
    <testcase classname="dumps/overlap.tir" name="overlap" file="dumps/overlap.tir" time="0.068">
      <system-out>dumps/overlap.tir: overlap: race (in the baseline)
  known race[between-blocks]: two blocks write out[48]
      --&#62; dumps/overlap.tir:14:3 (store_ptr_tko)
     14 | %done = store_ptr_tko weak %address, %new : tile&#60;64xptr&#60;i32&#62;&#62;, tile&#60;64xi32&#62; -&#62; token 
        | ^^^^^
        | block (0, 0, 0), lane 48 writes out[48] = 96
        |   out[48*block0 + lane0] with block0 = 0, lane0 = 48
        | block (1, 0, 0), lane 0 writes out[48] = 0
        |   out[48*block0 + lane0] with block0 = 1, lane0 = 0
        = launch: grid (3, 1, 1); out: 160 elements
        = replayed: 2 of 3 blocks; the others count as scheduled later
        = values: the stored values differ (96 and 0), so the result depends on the schedule
        = why: two blocks may run at the same time, and nothing synchronises them
        = trace: evidence/overlap.race1.json
        = picture: evidence/overlap.race1.html
  assumes [contract] grid[0] == 3; grid[1] == 1; grid[2] == 1
  assumes [dump]     the parameters are as the dump&#39;s assume operations and its views&#39; constants state
</system-out>
    </testcase>
    <testcase classname="dumps/opaque.tir" name="opaque" file="dumps/opaque.tir" time="0.011">
      <system-out>dumps/opaque.tir: opaque: unknown (in the baseline)
  dumps/opaque.tir: expected parameter 0 of @opaque to be a scalar or a pointer, found token
  try: use a newer release of tileverify
</system-out>
    </testcase>
    <testcase classname="dumps/rows.tir" name="rows" file="dumps/rows.tir" time="0.254">
      <system-out>dumps/rows.tir: rows: race-free
  assumes [contract] grid[1] == 1; grid[2] == 1; grid[0] &#60;= 2**16; pitch &#60;= 2**16; pitch &#62;= 64
  assumes [default]  every access stays in the allocation that its pointer came from
  proof: evidence/rows.md
</system-out>
    </testcase>
  </testsuite>
</testsuites>
