params: [partials, tickets, out]
grid: ["out.shape[0]", any]
requires:
  - partials.shape[0] == out.shape[0] == tickets.shape[0]
  - partials.shape[1] == grid[1]
  - zeroed(tickets)
