// A simulated vCenter, built on VMware's govmomi simulator library.
//
// Its one argument is a settings object in JSON. It prints one JSON object per
// line: "ready", then an event per change to a VM, and a "vms" listing for each
// empty line on standard input. After the line "calls", it tells of each call
// too. From "full" until "room", it has no space for a clone.
// It ends when standard input does, so it cannot outlive its parent.
package main

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/vmware/govmomi/simulator"
)

type settings struct {
	Listen     string
	Username   string
	Password   string
	Datastores int
	Templates  []template
	Record     bool
}

type line = map[string]interface{}

var output = json.NewEncoder(os.Stdout)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	var config settings
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &config) != nil {
		return errors.New("expected one argument: the settings in JSON")
	}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// Any client that hangs up can raise it. A parent that has gone is noticed by the end of the input.
	signal.Ignore(syscall.SIGPIPE)

	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return err
	}
	identity, err := selfSigned(listener.Addr().(*net.TCPAddr).IP)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "slipway-vcenter-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// The library puts its datastores in the temporary directory.
	os.Setenv("TMPDIR", scratch)
	requestsDir, err := os.MkdirTemp(scratch, "requests-")
	if err != nil {
		return err
	}

	service, err := createInventory(config)
	if err != nil {
		return err
	}
	// Only NewServer sets up the library's routes and login. Its own listener would bypass the front.
	service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(config.Username, config.Password)}
	service.NewServer().Close()

	entry := &front{library: service.ServeMux, requestsDir: requestsDir, records: config.Record, vms: map[string]*history{}}
	simulator.Map.AddHandler(entry)
	output.Encode(line{
		"event":       "ready",
		"address":     listener.Addr().String(),
		"certificate": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: identity.Certificate[0]})),
		"datastores":  datastoreDirs(),
		"requestsDir": requestsDir,
	})
	go http.Serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{identity}}), entry)
	go func() {
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			switch input.Text() {
			case "calls":
				atomic.StoreUint32(&entry.tellsCalls, 1)
			case "full":
				atomic.StoreUint32(&entry.isFull, 1)
			case "room":
				atomic.StoreUint32(&entry.isFull, 0)
			default:
				entry.printVms()
			}
		}
		ended <- syscall.SIGHUP
	}()
	<-ended
	// Held until exit, so that no request writes into the directory while it is removed.
	entry.turn.Lock()
	return nil
}
