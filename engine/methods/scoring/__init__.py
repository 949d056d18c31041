"""The metrics, and the sums behind them."""
