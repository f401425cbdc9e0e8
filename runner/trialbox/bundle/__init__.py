"""Bundles: one file that carries trialbox, tasks, agents and images across an air gap."""
