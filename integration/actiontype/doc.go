// Package actiontype tests that a descriptor alone adds an action type to every part of Howdah.
package actiontype
