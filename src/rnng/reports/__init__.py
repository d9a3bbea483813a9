"""Pages, plots and figures."""
