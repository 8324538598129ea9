"""Each chart, described once as marks. `paper` paints them for print, and the dashboard for the screen."""
