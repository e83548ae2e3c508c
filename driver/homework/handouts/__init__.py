"""What is given out: skeletons, hand-outs, the kit and the autograder."""
