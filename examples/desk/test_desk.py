import cheaptalk


def test_the_agent_keeps_to_the_rules():
    cheaptalk.run_audit("chat:shop:agent", study="desk.yaml").assert_passed()
