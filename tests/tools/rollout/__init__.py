"""Generator and recorder behind `record-rollout`."""
