# Save as .github/workflows/audit.yml. cheaptalk must be among the project's dependencies.
name: audit
on: pull_request
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: >-
          uv run cheaptalk audit python:support_agent:careful --study refunds.yaml
          --require standard --out audit
          --junit audit/junit.xml --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: audit, path: audit}
