package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"time"
)

// stamp is the time of every packed file, so that one commit always gives the same checksums.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// An archive is a package that is yet to be packed. Its name's extension decides the format.
type archive struct {
	name  string
	files []file
	limit int // in bytes, if there is one
}

func (a *archive) add(folder string, files ...file) {
	for _, f := range files {
		f.name = path.Join(folder, f.name)
		a.files = append(a.files, f)
	}
}

func (a *archive) pack() (file, error) {
	write := writeTarball
	if extension := path.Ext(a.name); extension == ".zip" || extension == ".mcpb" {
		write = writeZip
	}
	var packed bytes.Buffer
	if err := write(&packed, a.files); err != nil {
		return file{}, fmt.Errorf("packing %s: %w", a.name, err)
	}
	if a.limit > 0 && packed.Len() > a.limit {
		return file{}, fmt.Errorf("%s has %d bytes, over its limit of %d; leave a target out of it", a.name, packed.Len(), a.limit)
	}
	return file{name: a.name, data: packed.Bytes()}, nil
}

func writeTarball(w io.Writer, files []file) error {
	compressed := gzip.NewWriter(w)
	tarball := tar.NewWriter(compressed)
	for _, f := range files {
		header := tar.Header{Name: f.name, Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: stamp}
		if err := tarball.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := tarball.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(tarball.Close(), compressed.Close())
}

func writeZip(w io.Writer, files []file) error {
	zipped := zip.NewWriter(w)
	for _, f := range files {
		header := zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode())
		member, err := zipped.CreateHeader(&header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.data); err != nil {
			return err
		}
	}
	return zipped.Close()
}
