"""The arithmetic of forecasting. Each function is given only what was known at one origin."""
