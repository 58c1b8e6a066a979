"""The scenarios, in the shape of each provider's model list."""

import httpx

from playground.simulator.scenarios import SCENARIOS
from playground.simulator.wire import CREATED_AT, CREATED_S
from translators.values import JsonObject


def list_models(request: httpx.Request) -> JsonObject | None:
    """Return None if the path is not that of a model list."""
    match request.url.path.rpartition("/")[2]:
        case "tags":
            return {"models": [{"name": name, "model": name} for name in SCENARIOS]}
        case "foundation-models":
            return {"modelSummaries": [{"modelId": name, "providerName": "Simulator"} for name in SCENARIOS]}
        case "inference-profiles":
            return {"inferenceProfileSummaries": []}
        case "models":
            return _shared_path_list(request)
    return None


def _shared_path_list(request: httpx.Request) -> JsonObject:
    """Four providers use `/models`. A request without a key may not show which is meant; it gets both lists."""
    if "anthropic-version" in request.headers:
        models = [{"type": "model", "id": name, "display_name": name, "created_at": CREATED_AT} for name in SCENARIOS]
        return {"data": models, "has_more": False, "first_id": models[0]["id"], "last_id": models[-1]["id"]}
    if "endpoint" in request.url.params or "page_size" in request.url.params:
        return {"models": [{"name": name, "endpoints": ["chat"]} for name in SCENARIOS]}
    google = [
        {"name": f"models/{name}", "description": each.description, "supportedGenerationMethods": ["generateContent"]}
        for name, each in SCENARIOS.items()
    ]
    if "x-goog-api-key" in request.headers or "pageSize" in request.url.params:
        return {"models": google}
    models = [{"id": name, "object": "model", "owned_by": "simulator"} for name in SCENARIOS]
    return {"object": "list", "data": [model | {"created": CREATED_S} for model in models], "models": google}
