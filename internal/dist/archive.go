package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"
)

// file is an entry of an archive. It takes nothing from the builder's machine: no owner, time or umask.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// writeArchive puts files into one folder of a zip file or, for any other name, of a gzipped tar file.
func writeArchive(name, folder string, when time.Time, files ...file) error {
	pack := packTar
	if strings.HasSuffix(name, ".zip") {
		pack = packZip
	}
	var archive bytes.Buffer
	if err := pack(&archive, folder, when, files); err != nil {
		return err
	}
	return os.WriteFile(name, archive.Bytes(), 0o644)
}

func packTar(out *bytes.Buffer, folder string, when time.Time, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := &tar.Header{Name: path.Join(folder, f.name), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: when}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func packZip(out *bytes.Buffer, folder string, when time.Time, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: when}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
