package filesystem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const (
	// s3BlockSize is what Hadoop's S3A reports.
	s3BlockSize = 32 << 20
	// oldMarker ends the folder markers of s3n and EMRFS, which S3A does not list.
	oldMarker = "_$folder$"
)

// bucket is S3 as Hadoop's S3A sees it: a folder is a prefix that has objects,
// and an empty one is kept by a marker, an object whose key ends in a slash.
type bucket struct {
	aws  *awsAccess
	name string
	// may reports whether the user's grants cover a path.
	may func(name string) bool
}

func objectKey(name string) string { return name[1:] }

func folderKey(name string) string { return strings.TrimPrefix(name[1:]+"/", "/") }

func folderInfo() Info { return Info{Dir: true, Mode: 0o777} }

func objectInfo(object types.Object) Info {
	return Info{Size: aws.ToInt64(object.Size), BlockSize: s3BlockSize, Mode: 0o666, Modified: aws.ToTime(object.LastModified)}
}

func (b bucket) head(ctx context.Context, key string) (*s3.HeadObjectOutput, error) {
	if key == "" {
		return nil, fs.ErrNotExist
	}
	client, err := b.aws.s3(ctx, b.name)
	if err != nil {
		return nil, err
	}
	head, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: &key})
	return head, s3Error(ctx, err)
}

func (b bucket) stat(ctx context.Context, name string) (Info, error) {
	head, err := b.head(ctx, objectKey(name))
	if errors.Is(err, fs.ErrNotExist) {
		return b.statFolder(ctx, name)
	} else if err != nil {
		return Info{}, err
	}
	return objectInfo(types.Object{Size: head.ContentLength, LastModified: head.LastModified}), nil
}

func (b bucket) statFolder(ctx context.Context, name string) (Info, error) {
	found := name == "/"
	err := b.pages(ctx, s3.ListObjectsV2Input{Prefix: new(folderKey(name)), MaxKeys: new(int32(1))}, func(page *s3.ListObjectsV2Output) error {
		if len(page.Contents) == 0 {
			return nil
		}
		found = true
		return fs.SkipAll
	})
	if err == nil && !found {
		err = fs.ErrNotExist
	}
	return folderInfo(), err
}

// pages hands each page of a listing to handle, until the listing ends or handle returns fs.SkipAll.
func (b bucket) pages(ctx context.Context, query s3.ListObjectsV2Input, handle func(*s3.ListObjectsV2Output) error) error {
	client, err := b.aws.s3(ctx, b.name)
	if err != nil {
		return err
	}
	query.Bucket, query.MaxKeys = &b.name, cmp.Or(query.MaxKeys, new(pageSize))
	for pages := s3.NewListObjectsV2Paginator(client, &query); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return s3Error(ctx, err)
		}
		if err := handle(page); errors.Is(err, fs.SkipAll) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (b bucket) list(ctx context.Context, name string) ([]Info, error) {
	var infos []Info
	prefix, found := folderKey(name), name == "/"
	add := func(key *string, info Info) {
		found = true
		// Keys with other names have no URI: theirs would be cleaned into another's.
		info.URI = strings.TrimSuffix((*key)[len(prefix):], "/")
		if info.URI != "" && info.URI != "." && info.URI != ".." {
			infos = append(infos, info)
		}
	}
	err := b.pages(ctx, s3.ListObjectsV2Input{Prefix: &prefix, Delimiter: new("/")}, func(page *s3.ListObjectsV2Output) error {
		for _, folder := range page.CommonPrefixes {
			add(folder.Prefix, folderInfo())
		}
		for _, object := range page.Contents {
			if !strings.HasSuffix(*object.Key, oldMarker) {
				add(object.Key, objectInfo(object))
			}
		}
		return nil
	})
	if err != nil || found {
		return infos, err
	}
	head, err := b.head(ctx, objectKey(name))
	if err != nil {
		return nil, err
	}
	return []Info{objectInfo(types.Object{Size: head.ContentLength, LastModified: head.LastModified})}, nil
}

func (b bucket) open(ctx context.Context, name string) (io.ReadSeekCloser, error) {
	client, err := b.aws.s3(ctx, b.name)
	if err != nil {
		return nil, err
	}
	r := &s3Reader{ctx: ctx, client: client, request: s3.GetObjectInput{Bucket: &b.name, Key: new(objectKey(name))}}
	err = fs.ErrNotExist
	if name != "/" {
		err = r.fetch()
	}
	if errors.Is(err, fs.ErrNotExist) {
		_, err = b.statFolder(ctx, name)
		if err == nil {
			err = errIsFolder
		}
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// s3Reader asks again after a seek, for the same version of the object.
type s3Reader struct {
	ctx          context.Context
	client       *s3.Client
	request      s3.GetObjectInput
	body         io.ReadCloser
	offset, size int64
}

func (r *s3Reader) fetch() error {
	object, err := r.client.GetObject(r.ctx, &r.request)
	if err != nil {
		return s3Error(r.ctx, err)
	}
	r.body, r.request.IfMatch = object.Body, object.ETag
	r.size = r.offset + aws.ToInt64(object.ContentLength)
	return nil
}

func (r *s3Reader) Read(p []byte) (int, error) {
	if r.body == nil {
		if r.offset >= r.size {
			return 0, io.EOF
		}
		r.request.Range = new(fmt.Sprintf("bytes=%d-", r.offset))
		if err := r.fetch(); err != nil {
			return 0, err
		}
	}
	n, err := r.body.Read(p)
	r.offset += int64(n)
	return n, err
}

func (r *s3Reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.offset
	case io.SeekEnd:
		offset += r.size
	}
	if offset < 0 {
		return r.offset, errors.New("seek before the start of the file")
	}
	if offset != r.offset {
		r.Close()
		r.offset = offset
	}
	return offset, nil
}

func (r *s3Reader) Close() error {
	if r.body != nil {
		r.body.Close()
		r.body = nil
	}
	return nil
}

func (b bucket) putEmpty(ctx context.Context, key string) error {
	client, err := b.aws.s3(ctx, b.name)
	if err != nil {
		return err
	}
	_, err = client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: strings.NewReader("")})
	return s3Error(ctx, err)
}

func (b bucket) touch(ctx context.Context, name string, _ fs.FileMode) error {
	return b.putEmpty(ctx, objectKey(name))
}

func (b bucket) mkdir(ctx context.Context, name string, _ fs.FileMode) error {
	info, err := b.stat(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return b.putEmpty(ctx, folderKey(name))
	case err == nil && !info.Dir:
		return fs.ErrExist
	default:
		return err
	}
}

func (b bucket) chmod(context.Context, string, fs.FileMode) error { return nil }

func (b bucket) chgrp(context.Context, string, string) error { return nil }

func (b bucket) setReplication(context.Context, string, int) error { return nil }

func (b bucket) trashEnabled(context.Context) (bool, error) { return false, nil }
