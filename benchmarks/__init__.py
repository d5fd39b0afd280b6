"""Speed, memory and coverage measurements. `docs/reference/performance.md` has their figures."""
