"""Team, for boxes: an image is done once its annotator has finished it."""

from gcm_studio.ui.team.team_view import TeamView


class BoxTeamView(TeamView):
    task = "boxes"
