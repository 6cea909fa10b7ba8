"""Downloads a model from the Hugging Face hub. It runs in a worker process of its own."""

from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download
from huggingface_hub.utils import tqdm

from gcm_studio.errors import StudioError
from gcm_studio.tasks import Progress, part_of

_SETTINGS = ("config.json", "preprocessor_config.json", "model.safetensors.index.json")
_TIMEOUT = 15  # seconds


def download(name: str, revision: str | None, afresh: bool, progress: Progress) -> None:
    """Fetch its settings and safetensors weights into the hub's cache, and nothing else."""
    files = _files(name, revision)
    weights = [file for file in files if file.startswith("model") and file.endswith(".safetensors")]
    if not weights:
        raise StudioError("it has no safetensors weights, and other formats can run code")
    options = {"revision": revision, "force_download": afresh}
    for file in _SETTINGS:
        if file in files:
            hf_hub_download(name, file, **options)
    for done, file in enumerate(weights):
        part = part_of(progress, done / len(weights), (done + 1) / len(weights))
        hf_hub_download(name, file, tqdm_class=_bar(part), **options)


def _files(name: str, revision: str | None) -> list[str]:
    try:
        listing = HfApi().model_info(name, revision=revision, timeout=_TIMEOUT)
    except errors.GatedRepoError as error:
        raise StudioError("it needs a login and the acceptance of its licence") from error
    except errors.RepositoryNotFoundError as error:
        raise StudioError("the hub has no public model of that name") from error
    except errors.HfHubHTTPError as error:
        raise StudioError(f"the hub answered with status {error.response.status_code}") from error
    except errors.OfflineModeIsEnabled as error:
        raise StudioError("HF_HUB_OFFLINE is set") from error
    except Exception as error:
        raise StudioError(f"the hub cannot be reached ({error})") from error
    return [file.rfilename for file in listing.siblings or () if "/" not in file.rfilename]


def _bar(progress: Progress) -> type:
    class DownloadBar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            self._bytes = options.get("initial", 0)
            super().__init__(*arguments, **options)

        def update(self, n: float | None = 1) -> None:
            self._bytes += n or 0
            if self.total:
                progress(min(1.0, self._bytes / self.total))

    return DownloadBar
