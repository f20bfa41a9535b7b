params: [partials, tickets, out]
grid: ["out.shape[0]", 4]
requires:
  - partials.shape[0] == out.shape[0] == tickets.shape[0]
  - partials.shape[1] == grid[1]
  - all(0 <= tickets[i] < 2**30 and tickets[i] % 2 == 0 for i in range(tickets.shape[0]))
