"""Speed, memory and coverage measurements. `docs/performance.md` holds their current figures."""
