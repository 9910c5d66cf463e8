"""Generator and recorder behind `record-scheduler`."""
