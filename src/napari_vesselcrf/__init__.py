"""Retinal vessels in fundus photographs."""
