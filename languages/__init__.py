"""What programs are: the kit that declares languages, and each language with its interpreter."""
