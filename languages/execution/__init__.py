"""What all interpreters share: memory, input and output, and the loop that runs steps."""
