params: [out: array(1), starts: array(1), sequence: array(1), chunk: array(1), heads: scalar, width: scalar]
grid: ["len(chunk)", heads, 16]
requires:
  - starts.stride[0] == 1
  - sequence.stride[0] == 1
  - chunk.stride[0] == 1
  - len(sequence) == len(chunk)
  - len(starts) >= 2
  - ascending(starts)
  - starts[0] == 0
  - 1 <= width <= 16
  - out.stride[0] == 1
  - len(out) == starts[len(starts) - 1] * heads * width
  - all(0 <= sequence[i] < len(starts) - 1 and 0 <= chunk[i] < cdiv(starts[sequence[i] + 1] - starts[sequence[i]], 16) for i in range(len(chunk)))
  - all(sequence[i] != sequence[j] or chunk[i] != chunk[j] for i in range(len(chunk)) for j in range(i))
