// The side of a key exchange that calls kemd: go run ./exchange/server KEY ADDRESS
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"os"
	"time"

	"kemd-example/exchange"
	kemd "kemd/clients/go"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: server KEY ADDRESS")
	}
	client, err := kemd.New(kemd.ConfigFromEnv())
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go func() {
			defer conn.Close()
			conn.SetDeadline(time.Now().Add(time.Minute))
			if err := serve(client, os.Args[1], conn); err != nil {
				fmt.Println("refused:", err)
			}
		}()
	}
}

func serve(client *kemd.Client, key string, conn net.Conn) error {
	// The keys depend on this challenge, so a recorded offer is of no use on another connection.
	challenge := []byte(rand.Text())
	if err := exchange.Send(conn, challenge); err != nil {
		return err
	}
	offer, err := exchange.Receive(conn)
	if err != nil {
		return err
	}
	keys, err := client.AcceptSession(context.Background(), key, offer, exchange.Context(challenge))
	if err != nil {
		return err
	}
	channel := exchange.NewChannel(conn, keys.ToClient, keys.ToServer)
	message, err := channel.Receive()
	if err != nil {
		return err
	}
	fmt.Printf("received %q\n", message)
	return channel.Send([]byte("hello from the server"))
}
