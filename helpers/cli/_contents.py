"""How JupyterLab reads the work folder's notebooks."""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from helpers.cli._notebooks import WIDGET_VIEW


class CourseContents(AsyncLargeFileManager):
    """Opens a saved widget as its still picture, since the live one died with its kernel."""

    # Jupytext passes require_hash on only if it is named here. Without a hash, a save can miss
    # that the file has changed on disk.
    async def get(
        self,
        path: str,
        content: bool = True,
        type: str | None = None,
        format: str | None = None,
        require_hash: bool = False,
    ) -> dict[str, Any]:
        model: dict[str, Any] = await super().get(path, content, type, format, require_hash)
        if model["type"] == "notebook" and model["content"]:
            for cell in model["content"]["cells"]:
                for output in cell.get("outputs", []):
                    output.get("data", {}).pop(WIDGET_VIEW, None)
        return model
