"""Team, for boxes: an image is done once its annotator has finished it."""

from gcm_studio.ui.views.team import Team


class TeamBoxes(Team):
    task = "boxes"
