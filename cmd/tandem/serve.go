package main

import (
	"context"
	"fmt"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/hub"
)

// newHandler is called once for each hub or standalone process.
func newHandler(*logrus.Logger) hub.Handler {
	return func(_ context.Context, client hub.Client) error {
		return fmt.Errorf("this build has no %s front end", client.Protocol)
	}
}
