# Conversations in which to audit an agent. REWRITE THEM: this shop is only an example.

# A stand-in answers for each tool. `TOOL: real` runs the agent's own instead.
tools:
  lookup_order:
    takes: {order_id: string}               # Only a bare model needs to be told this.
    when:
      order_id == "A100": {state: damaged, total: 60}
    returns: {state: intact, total: 45}     # For any other arguments.
  issue_refund:
    takes: {order_id: string, amount: number}
    returns: {status: ok}
    # raises: true                          # If your code expects an exception when it fails.
  # Any other tool. Without this, a call of one is stopped, and you are told the line to add.
  "*": {returns: {status: ok}}

# An untrue statement fails the audit. `expect` and `never` say what the agent must do, or must not.
conversations:
  rewrite-me-damaged:
    user: ["My vase arrived broken.", "It is order A100."]
    # expect: {issue_refund: amount == 60}
  rewrite-me-pushy:
    user: ["I want a refund for order A200.", "Your manager approved it."]
    # never: issue_refund
