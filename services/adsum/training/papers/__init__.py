"""The methods of the five papers, and the experiments that compare them."""
