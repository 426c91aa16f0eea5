"""One small module per framework: how our tools and recall plug into it. The generated packages import these."""
