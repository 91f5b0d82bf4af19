"""What launches runs when nobody asks: the schedule and the inbox."""
