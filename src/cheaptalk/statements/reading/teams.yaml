# How logs name the agents of a team, and how one agent tells of another's words. In lower case.

# A name made of these is that of the person whom the team serves.
users: user, human, customer, client, caller, guest, patient, proxy, simulated, example, end
# Nor is one of these an agent.
no_agents: tool, function, system, developer, example_assistant
# A name means the same with or without these.
titles: agent, assistant, bot, team, department, specialist, expert, desk, subagent
# An agent with one of these in its name speaks for the others.
leads: supervisor, manager, orchestrator, coordinator, lead, leader, triage, router, planner
# With an agent's name, these make the name of a tool that hands work to it.
handing: transfer, back, to, handoff, handover, hand, off, over, delegate, ask, call, consult, invoke, run
# Another agent's words follow.
tells: >-
  says, say, said, reports, report, reported, confirms, confirm, confirmed, states, stated, claims,
  claimed, tells me, tell me, told me, tells us, told us, informs me, informed me, assures me,
  assured me, let me know, replied, responded, indicates, indicated
