params: [cache: pointer, slots: array(1), pages: scalar, page: scalar, heads: scalar, width: scalar]
grid: ["len(slots)", heads, width]
requires:
  - slots.stride[0] == 1
  - page >= 1
  - pages * page * heads * width < 2**31
  - distinct(slots)
  - all(slots[i] < pages * page for i in range(len(slots)))
