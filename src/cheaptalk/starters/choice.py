"""Which study `init` writes, by its options."""

from pathlib import Path

from cheaptalk.arguments import is_part_of_run
from cheaptalk.errors import InputError
from cheaptalk.starters.from_agent import from_agent
from cheaptalk.starters.from_run import from_run
from cheaptalk.starters.starter import bundled, checked, refuse_existing, write


def write_starter(
    path: Path,
    scenario: bool,
    agent: str | None,
    run: str | Path | None,
    episode: str | None,
) -> Path:
    if (run is None) != (episode is None):
        raise InputError("give both a run and the name of one of its episodes")
    if scenario and (agent is not None or run is not None):
        raise InputError("--scenario writes a game. Leave it out for a study of conversations")
    if agent is not None and run is not None:
        raise InputError("give --from or --agent, not both. The audit is told the agent")
    refuse_existing(path)
    if run is not None:
        if is_part_of_run(path, Path(run)):
            raise InputError(f"cannot write {path}: it is a part of the run that --from names")
        starter = checked(from_run(run, str(episode)), path)
    elif agent is not None:
        starter = checked(from_agent(agent, path.parent), path)
    else:
        starter = bundled("scenario" if scenario else "game")
    write(starter, path)
    return path
