"""The papers' evidence and texstat's own, regenerated from `synth`."""
