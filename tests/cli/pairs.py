"""Small kernels from lists of steps, and what each step touches, worked out with no help from the program.

A step is "wait", "signal", ("if", STEPS) for the odd blocks, ("for", STEPS) for `n` rounds, or an access
(KIND, POINTER, PER_BLOCK, PER_N, CONSTANT). That touches the element

    PER_BLOCK * (x + grid[0] * y) + PER_N * n + CONSTANT + the round + what the last `index` or `ticket` gave.
"""

import itertools

SCALAR = "tile<ptr<i32>>, tile<i32>"
UPDATE = "%v#, %t# = atomic_rmw_tko relaxed device %a#, add, %one token=@ : " + SCALAR + " -> tile<i32>, token"
LOAD = "%v#, %t# = load_ptr_tko weak %a# token=@ : tile<ptr<i32>> -> tile<i32>, token"
ACCESSES = {
    "load": LOAD,
    "index": LOAD,
    "store": "%t# = store_ptr_tko weak %a#, %one token=@ : " + SCALAR + " -> token",
    "add": UPDATE,
    "ticket": UPDATE,
}
ADDRESS = """%b# = constant <i32: {}> : tile<i32>
%m# = constant <i32: {}> : tile<i32>
%c# = constant <i32: {}> : tile<i32>
%d# = muli %b#, %block : tile<i32>
%e# = muli %m#, %n : tile<i32>
%f# = addi %d#, %e# : tile<i32>
%g# = addi %f#, %c# : tile<i32>
%h# = addi %g#, {round} : tile<i32>
%j# = addi %h#, {shift} : tile<i32>
%a# = offset %{pointer}, %j# : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>"""
OPENING = """entry @{}(%p: tile<ptr<i32>>, %q: tile<ptr<i32>>, %n: tile<i32>) {{
%x, %y, %z = get_tile_block_id : tile<i32>
%width, %height, %depth = get_num_tile_blocks : tile<i32>
%row = muli %y, %width : tile<i32>
%block = addi %x, %row : tile<i32>
%zero = constant <i32: 0> : tile<i32>
%one = constant <i32: 1> : tile<i32>
%parity = andi %x, %one : tile<i32>
%odd = cmpi equal %parity, %one, signed : tile<i32> -> tile<i1>
%start = make_token : token"""


def spell(steps, lines, numbers, token, round_="%zero", shift="%zero"):
    """Each operation takes the token of the one before. Returns the last."""
    for step in steps:
        number = str(next(numbers))
        if isinstance(step, str):
            name = {"wait": "gdc_wait_tko", "signal": "gdc_launch_dependents_tko"}[step]
            lines.append(f"%t{number} = {name} token = {token} -> token")
        elif step[0] == "if":
            lines.append(f"%t{number} = if %odd -> (token) {{")
            last = spell(step[1], lines, numbers, token, round_, shift)
            lines.append(f"yield {last} : token\n}} else {{\nyield {token} : token\n}}")
        elif step[0] == "for":
            lines.append(f"%t{number} = for %i{number} in (%zero to %n, step %one) : tile<i32>")
            lines.append(f"iter_values(%k{number} = {token}) -> (token) {{")
            last = spell(step[1], lines, numbers, f"%k{number}", f"%i{number}", shift)
            lines.append(f"continue {last} : token\n}}")
        else:
            address = ADDRESS.format(*step[2:], pointer=step[1], round=round_, shift=shift)
            lines.append(f"{address}\n{ACCESSES[step[0]]}".replace("#", number).replace("@", token))
            shift = f"%v{number}" if step[0] in ("index", "ticket") else shift
        token = f"%t{number}"
    return token


def kernel(name, steps):
    lines = [OPENING.format(name)]
    spell(steps, lines, itertools.count(), "%start")
    return "\n".join([*lines, "  return\n}\n"])


def trace(steps, x, block, n, round_=0):
    """Yields "wait" and (KIND, POINTER, ELEMENT), for steps with no `index` or `ticket`."""
    for step in steps:
        if isinstance(step, str):
            yield from [step] * (step == "wait")
        elif step[0] == "if":
            yield from trace(step[1] * (x % 2), x, block, n, round_)
        elif step[0] == "for":
            for each in range(n):
                yield from trace(step[1], x, block, n, each)
        else:
            yield step[0], step[1], step[2] * block + step[3] * n + step[4] + round_


def touched(steps, grid, n, stops_at_wait):
    found = set()
    for x, y in itertools.product(range(grid[0]), range(grid[1])):
        events = trace(steps, x, x + grid[0] * y, n)
        found |= set(itertools.takewhile(lambda event: event != "wait", events) if stops_at_wait else events) - {"wait"}
    return found
