"""Ordering, atomics and dispatch, with many blocks. Every wait gives up after a number of polls."""

from itertools import product

import numpy as np
from experiment import AUX, I32, OUT, Experiment, hint, lane_numbers, pointers, route, spread, tile, total

POINTER = "tile<ptr<i32>>"
PARAMETERS = f"%base: {POINTER}, %out: {POINTER}, %aux: {POINTER}, %rounds: {I32}"
START = f"""%x, %y, %z = get_tile_block_id : {I32}\n%nx, %ny, %nz = get_num_tile_blocks : {I32}
    %zero = constant <i32: 0> : {I32}\n%one = constant <i32: 1> : {I32}\n%start = make_token : token\n"""
SQUARE = "tile<64x64xi32>"
BLOCKS = 528


def update(name, place, mode, value, token="start", ordering="relaxed"):
    return (
        f"%{name}, %{name}_t = atomic_rmw_tko {ordering} device %{place}, {mode}, %{value} token=%{token} "
        f": {POINTER}, {I32} -> {I32}, token\n"
    )


def launch(gpu, grid, rounds, words=BLOCKS * 4096):
    """Returns the first words of `out`."""
    zeros = (gpu.write(offset, np.zeros(count, np.int32)) for offset, count in ((0, words), (OUT, 8), (AUX, 1 << 16)))
    gpu.launch(grid, *zeros, rounds)
    return gpu.read(OUT, 8)


def none_counted(grid, rounds):
    """The kernel counts mishaps in `out[0]`."""
    return lambda gpu, case: "seen" if any(launch(gpu, [grid], rounds)[0] for _ in range(10)) else "never"


def square_view(name, is_turned):
    tensor = "tensor_view<?x64xi32, strides=[64,1]>"
    kind = f"partition_view<tile=(64x64), {tensor}{', dim_map=[1, 0]' * is_turned}>"
    return kind, (
        f"""%{name}_p = assume div_by<16>, %base : {POINTER}
        %{name}_n = constant <i32: {BLOCKS * 64}> : {I32}
        %{name}_v = make_tensor_view %{name}_p, shape = [%{name}_n, 64], strides = [64, 1] : {I32} -> {tensor}
        %{name} = make_partition_view %{name}_v : {kind}\n"""
    )


def count_unequal(found, expected, shape=(64, 64)):
    lanes, value = shape[0] * shape[1], tile(shape, "i32")
    return f"""%differs = cmpi not_equal %{found}, %{expected}, signed : {value} -> {tile(shape, "i1")}
        %counts = exti %differs unsigned : {tile(shape, "i1")} -> {value}
        %flat = reshape %counts : {value} -> tile<{lanes}xi32>
        {total("wrong", "flat", lanes)}{update("told", "out", "or", "wrong")}"""


def token_order(store_tma, load_tma, is_ordered=True):
    """Each block stores a tile and loads it transposed, over and over. So each load follows a store, and each
    store a load, of other threads."""
    rows, by_rows = square_view("rows", False)
    columns, by_columns = square_view("columns", True)
    text = f"""{START}{by_rows}{by_columns}{lane_numbers("l", (64, 64))}
        %end = for %i in (%zero to %rounds, step %one) : {I32} iter_values(%t = %start) -> (token) {{
            {spread("is", "i", (64, 64))}%value = addi %l, %is : {SQUARE}
            %stored = store_view_tko weak %value, %rows[%x, %zero] token = %t {hint(store_tma)}
                : {SQUARE}, {rows}, {I32} -> token
            %found, %loaded = load_view_tko weak %columns[%zero, %x] token = %{"stored" if is_ordered else "start"}
                {hint(load_tma)} : {columns}, {I32} -> {SQUARE}, token
            %turned = permute %value [1, 0] : {SQUARE} -> {SQUARE}
            {count_unequal("found", "turned")}
            continue %loaded : token
        }}"""
    name = f"{'token' if is_ordered else 'no_token'}_store_{route(store_tma)}_load_{route(load_tma)}"
    return Experiment(name, PARAMETERS, text, none_counted(BLOCKS, 200), ("stale",))


def read_back(before, write, read):
    """A block may touch its tile, then writes it by TMA and reads it back, all in token order."""
    rows, text = square_view("rows", False)
    places = tile((64, 64), "ptr<i32>")
    text = f"""{START}{text}%size = constant <i32: 4096> : {I32}\n%first = muli %x, %size : {I32}
        %own = offset %base, %first : {POINTER}, {I32} -> {POINTER}
        {lane_numbers("l", (64, 64))}{pointers("p", "own", "l", (64, 64), "i32")}
        %zeros = constant <i32: 0> : {SQUARE}\n%ones = constant <i32: 1> : {SQUARE}\n"""

    def load(name, how, token):
        operation = {
            "pointers": f"load_ptr_tko weak %p token=%{token} : {places}",
            "relaxed": f"load_ptr_tko relaxed device %p token=%{token} : {places}",
            "view": f"load_view_tko weak %rows[%x, %zero] token = %{token} : {rows}, {I32}",
            "plain": f"load_view_tko weak %rows[%x, %zero] token = %{token} {hint(False)} : {rows}, {I32}",
        }[how]
        return f"%{name}, %{name}_t = {operation} -> {SQUARE}, token\n"

    if before == "load":
        text += f"{load('old', read, 'start')}%new = addi %old, %ones : {SQUARE}\n"
    else:
        text += f"%new = addi %zeros, %ones : {SQUARE}\n%old_t = "
        stored = f"store_ptr_tko weak %p, %zeros : {places}, {SQUARE} -> token\n"
        text += stored if before == "store" else "make_token : token\n"
    text += {
        "store": "%t = store_view_tko weak %new, %rows[%x, %zero] token = %old_t",
        "plain": f"%t = store_view_tko weak %new, %rows[%x, %zero] token = %old_t {hint(False)}",
        "red": "%t = atomic_red_view_tko relaxed device %rows[%x, %zero], add, %new token = %old_t",
    }[write]
    text += f" : {SQUARE}, {rows}, {I32} -> token\n{load('found', read, 't')}{count_unequal('found', 'ones')}"
    name = f"read_back_after_{before}_and_{write}_by_{read}"
    return Experiment(name, PARAMETERS, text, none_counted(BLOCKS, 0), ("stale",))


def two_stores(first_tma, second_tma):
    rows, by_rows = square_view("rows", False)
    columns, by_columns = square_view("columns", True)
    text = f"""{START}{by_rows}{by_columns}%a = constant <i32: 1> : {SQUARE}\n%b = constant <i32: 2> : {SQUARE}
        %t = store_view_tko weak %a, %rows[%x, %zero] token = %start {hint(first_tma)}
            : {SQUARE}, {rows}, {I32} -> token
        %u = store_view_tko weak %b, %columns[%zero, %x] token = %t {hint(second_tma)}
            : {SQUARE}, {columns}, {I32} -> token"""

    def observe(gpu, case):
        for _ in range(20):
            launch(gpu, [BLOCKS], 0)
            if (gpu.read(0, BLOCKS * 4096) != 2).any():
                return "seen"
        return "never"

    return Experiment(
        f"token_store_{route(first_tma)}_store_{route(second_tma)}", PARAMETERS, text, observe, ("stale",)
    )


def handover(store_tma, load_tma):
    """Of each two blocks, the one that arrives second loads the other's tile."""
    rows, by_rows = square_view("rows", False)
    text = f"""{START}{by_rows}%value = constant <i32: 7> : {SQUARE}
        %stored = store_view_tko weak %value, %rows[%x, %zero] token = %start {hint(store_tma)}
            : {SQUARE}, {rows}, {I32} -> token
        %pair = shri %x, %one signed : {I32}\n%other = xori %x, %one : {I32}
        %cell = offset %aux, %pair : {POINTER}, {I32} -> {POINTER}
        {update("before", "cell", "add", "one", "stored", "acq_rel")}
        %is_second = cmpi equal %before, %one, signed : {I32} -> tile<i1>
        if %is_second {{
            %found, %loaded = load_view_tko weak %rows[%other, %zero] token = %before_t {hint(load_tma)}
                : {rows}, {I32} -> {SQUARE}, token
            {count_unequal("found", "value")}
        }}"""

    def observe(gpu, case):
        return "seen" if any(launch(gpu, [BLOCKS], 0)[0] for _ in range(200)) else "never"

    return Experiment(f"release_store_{route(store_tma)}_load_{route(load_tma)}", PARAMETERS, text, observe, ("stale",))


def neighbours(element, lanes):
    """Four blocks share each word. Each raises its own part of it, by a load and a store."""
    shape = [lanes]
    index, value, places = tile(shape, "i32"), tile(shape, element), tile(shape, f"ptr<{element}>")
    text = f"""{START}%small = ptr_to_ptr %base : {POINTER} -> tile<ptr<{element}>>
        %k = iota : {index}\n{spread("xs", "x", shape)}{spread("ns", "nx", shape)}
        %apart = muli %k, %ns : {index}\n%o = addi %apart, %xs : {index}
        {pointers("p", "small", "o", shape, element)}%ones = constant <{element}: 1> : {value}
        %end = for %i in (%zero to %rounds, step %one) : {I32} iter_values(%t = %start) -> (token) {{
            %old, %loaded = load_ptr_tko relaxed device %p token=%t : {places} -> {value}, token
            %new = addi %old, %ones : {value}
            %stored = store_ptr_tko weak %p, %new token=%loaded : {places}, {value} -> token
            continue %stored : token
        }}"""
    dtype = {"i8": np.int8, "i16": np.int16}[element]

    def observe(gpu, case):
        launch(gpu, [64], 1001, 64 * lanes)
        return "seen" if (gpu.read(0, 64 * lanes, dtype) != np.array(1001).astype(dtype)).any() else "never"

    return Experiment(f"neighbours_{element}_x{lanes}", PARAMETERS, text, observe, ("lost",))


def one_value(how, lanes):
    """Blocks raise counters and read them. Each value is spread over a row; a mishap is a row that is not uniform."""
    shape, wide = [lanes], (lanes, max(4096 // lanes, 8))
    value, places = tile(shape, "i32"), tile(shape, "ptr<i32>")
    tensor = f"tensor_view<{lanes}xi32, strides=[1]>"
    kind = f"partition_view<tile=({lanes}), {tensor}>"
    read = {
        "load": f"load_ptr_tko relaxed device %p token=%raised : {places}",
        "acquire": f"load_ptr_tko acquire device %p token=%raised : {places}",
        "view": f"load_view_tko acquire device %w[%zero] token = %raised : {kind}, {I32}",
        "add": f"atomic_rmw_tko relaxed device %p, add, %zeros token=%raised : {places}, {value}",
        "cas": f"atomic_cas_tko relaxed device %p, %zeros, %zeros token=%raised : {places}, {value}",
    }[how]
    words = wide[0] * wide[1]
    text = f"""{START}%k = iota : {value}\n{pointers("p", "aux", "k", shape, "i32")}
        %v = make_tensor_view %aux, shape = [{lanes}], strides = [1] : {tensor}\n%w = make_partition_view %v : {kind}
        %zeros = constant <i32: 0> : {value}\n%ones = constant <i32: 1> : {value}
        %old, %raised = atomic_rmw_tko relaxed device %p, add, %ones : {places}, {value} -> {value}, token
        %seen, %t = {read} -> {value}, token
        %column = reshape %seen : {value} -> {tile((lanes, 1), "i32")}
        %rows = broadcast %column : {tile((lanes, 1), "i32")} -> {tile(wide, "i32")}
        %size = constant <i32: {words}> : {I32}\n%first = muli %x, %size : {I32}
        %own = offset %base, %first : {POINTER}, {I32} -> {POINTER}
        {lane_numbers("l", wide)}{pointers("q", "own", "l", wide, "i32")}
        %u = store_ptr_tko weak %q, %rows : {tile(wide, "ptr<i32>")}, {tile(wide, "i32")} -> token"""

    def observe(gpu, case):
        for _ in range(30):
            launch(gpu, [BLOCKS], 0, BLOCKS * words)
            rows = gpu.read(0, (BLOCKS * lanes, wide[1]))
            if (rows != rows[:, :1]).any():
                return "seen"
        return "never"

    return Experiment(f"one_value_{how}_x{lanes}", PARAMETERS, text, observe, ("several",))


def one_store(ordering):
    """Even blocks store 1 and odd ones take it away. No more may be taken than was stored."""
    text = f"""{START}%pair = shri %x, %one signed : {I32}\n%odd = trunci %x : {I32} -> tile<i1>
        %cell = offset %aux, %pair : {POINTER}, {I32} -> {POINTER}
        %sum = offset %base, %pair : {POINTER}, {I32} -> {POINTER}
        if %odd {{
            for %i in (%zero to %rounds, step %one) : {I32} {{
                {update("taken", "cell", "xchg", "zero")}{update("told", "sum", "add", "taken")}
            }}
        }} else {{
            %t = store_ptr_tko {ordering} device %cell, %one : {POINTER}, {I32} -> token
        }}"""

    def observe(gpu, case):
        most = 0
        for _ in range(200):
            launch(gpu, [BLOCKS], 50, BLOCKS)
            most = max(most, gpu.read(0, BLOCKS).max())
        return str(most)

    return Experiment(f"one_store_{ordering}", PARAMETERS, text, observe, ("most",))


def grid_size():
    """The last block stores the size of the grid."""
    text = START
    for k, axis in enumerate("xyz"):
        text += f"""%next_{axis} = addi %{axis}, %one : {I32}\n%k{k} = constant <i32: {k}> : {I32}
            %last_{axis} = cmpi equal %next_{axis}, %n{axis}, signed : {I32} -> tile<i1>
            %p{k} = offset %out, %k{k} : {POINTER}, {I32} -> {POINTER}
            %t{k} = store_ptr_tko relaxed device %p{k}, %n{axis}, %last_{axis}
                : {POINTER}, {I32}, tile<i1> -> token\n"""

    def observe(gpu, case):
        grid = [int(size) for size in case.split("x")]
        found = launch(gpu, grid, 0, 1)[:3].tolist()
        return "ok" if found == grid else "x".join(map(str, found))

    grids = [(n, 1, 1) for n in (0, 2**24 - 1, 2**24, 2**24 + 1, 2**26, 2**31)]
    grids += [grid for n in (0, 65535, 65536) for grid in ((1, n, 1), (1, 1, n))]
    return Experiment("grid", PARAMETERS, text, observe, tuple("x".join(map(str, grid)) for grid in grids))


def wait(whom):
    """Waits for the block before or after it, with x as the fastest axis, or for all. A mishap is giving up."""
    text = f"""{START}%plane = muli %z, %ny : {I32}\n%row = addi %plane, %y : {I32}\n%first = muli %row, %nx : {I32}
        %id = addi %first, %x : {I32}\n%next = addi %id, %one : {I32}
        %nxy = muli %nx, %ny : {I32}\n%all = muli %nxy, %nz : {I32}
        %left = subi %all, %next : {I32}\n"""
    if whom == "all":
        text += update("arrived", "aux", "add", "one")
    turn = {"lower": "id", "higher": "left", "all": "all"}[whom]
    text += f"""%done = loop iter_values(%polls = %zero) : {I32} -> token {{
            {update("seen", "aux", "add", "zero")}{update("failed", "out", "add", "zero")}
            %has_come = cmpi greater_than_or_equal %seen, %{turn}, signed : {I32} -> tile<i1>
            %is_over = cmpi not_equal %failed, %zero, signed : {I32} -> tile<i1>
            %ends = ori %has_come, %is_over : tile<i1>
            if %ends {{\nbreak %seen_t : token\n}}
            %is_late = cmpi greater_than %polls, %rounds, signed : {I32} -> tile<i1>
            if %is_late {{\n{update("told", "out", "add", "one")}break %told_t : token\n}}
            %more = addi %polls, %one : {I32}
            continue %more : {I32}
        }}\n"""
    if whom != "all":
        text += update("passed", "aux", "add", "one", "done")

    def observe(gpu, case):
        return "stuck" if launch(gpu, [int(size) for size in case.split("x")], 100000, 1)[0] else "ends"

    grids = ("132", "8192", "100x100", "20x20x20", "3x3000") if whom == "lower" else ("132", "8192")
    return Experiment(f"wait_for_{whom}", PARAMETERS, text, observe, grids)


def experiments():
    for routes in product((False, True), repeat=2):
        yield from (token_order(*routes), two_stores(*routes), handover(*routes))
    yield from (token_order(tma, tma, is_ordered=False) for tma in (False, True))
    for write in ("store", "plain", "red"):
        yield from (read_back("load", write, read) for read in ("pointers", "relaxed", "view", "plain"))
        yield from (read_back(before, write, "pointers") for before in ("nothing", "store"))
    yield from (neighbours(*each) for each in product(("i8", "i16"), (128, 1024)))
    yield from (one_value(*each) for each in product(("load", "acquire", "view"), (1, 4, 32, 64, 128, 1024)))
    yield from (one_value(*each) for each in product(("add", "cas"), (1, 4, 32, 128)))
    yield from map(one_store, ("relaxed", "release"))
    yield grid_size()
    yield from map(wait, ("lower", "higher", "all"))
