"""From a model's entry to its back end."""

from cheaptalk.models import cluster
from cheaptalk.models.access import Access
from cheaptalk.models.base import Model
from cheaptalk.models.local import Local
from cheaptalk.models.spec import ModelSpec


def on_cluster(spec: ModelSpec) -> ModelSpec:
    """A `local:` model's entry with the defaults that suit many workers."""
    limits = {
        "concurrency": spec.concurrency or cluster.CONCURRENCY,
        "timeout": spec.timeout or cluster.TIMEOUT,
    }
    return spec.model_copy(update=limits) if spec.provider.api == "local" else spec


def connect(spec: ModelSpec, access: Access, cluster_address: str | None) -> Model:
    match spec.provider.api:
        case "local":
            return cluster.Cluster(spec, cluster_address) if cluster_address else Local(spec)
        case "anthropic":
            from cheaptalk.models.anthropic_native import AnthropicNative

            return AnthropicNative(spec, access)
        case _:
            from cheaptalk.models.openai_format import OpenAIFormat

            return OpenAIFormat(spec, access)
