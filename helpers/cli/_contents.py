"""How JupyterLab reads the work folder's notebooks."""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from helpers.cli._notebooks import WIDGET_VIEW


class CourseContents(AsyncLargeFileManager):
    """Opens a saved widget as its still picture, since the live one died with its kernel."""

    async def get(self, *args: Any, **options: Any) -> dict[str, Any]:
        model: dict[str, Any] = await super().get(*args, **options)
        if model["type"] == "notebook" and model["content"]:
            for cell in model["content"]["cells"]:
                for output in cell.get("outputs", []):
                    output.get("data", {}).pop(WIDGET_VIEW, None)
        return model
