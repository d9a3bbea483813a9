"""Each job, once, for the command and for Python alike.

A job is a block. Entering it claims the outputs, opens the model and refuses what has no meaning.
Within it the caller takes the results, as a stream if they may be many, and prints or keeps them.
Leaving it writes whatever describes the whole run, such as the methods and a plot.
"""
